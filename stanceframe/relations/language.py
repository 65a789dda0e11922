"""The part of language detection that feature extractors use."""

from stanceframe.text.language import UNDETERMINED, LanguageWarning, detect_language

__all__ = ["UNDETERMINED", "LanguageWarning", "detect_language"]
