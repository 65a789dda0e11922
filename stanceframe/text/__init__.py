"""Text in any script: tokens, languages and the words for a missing value."""
