"""The components that see a corpus keep their slots' contracts, with tiny models."""

from stanceframe.testing import parametrize_checks


@parametrize_checks("prior=llm")
def test_the_prior_conforms(check, language_model):
    check(model=language_model("causal"), budget=40)


@parametrize_checks("labeler=zero-shot")
def test_the_labeler_conforms(check, tiny):
    check(model=tiny, sentences=3)
