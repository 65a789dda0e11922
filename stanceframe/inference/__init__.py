"""The statistics that components share: axes, held-out tests, beliefs and priors' weights."""
