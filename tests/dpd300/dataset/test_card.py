import pytest
import yaml


@pytest.fixture(scope="module")
def sample_card(sample_home):
    return (sample_home / "dpd300/README.md").read_text()


def test_the_samples_card_is_named_sample(sample_card):
    assert next(yaml.safe_load_all(sample_card))["pretty_name"] == "sample"


@pytest.mark.parametrize("expected", ["not DPD-300", "Images: 40 (", "Credits", "ground truth is public", "@article"])
def test_the_samples_card_describes_it(expected, sample_card):
    assert expected in sample_card
