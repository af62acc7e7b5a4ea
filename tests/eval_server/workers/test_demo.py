import pytest

from eval_server import limits
from eval_server.errors import RateLimitError
from eval_server.workers.demo import DemoService


def test_concurrent_requests_are_limited_and_a_rejected_one_is_not_counted(monkeypatch):
    monkeypatch.setattr(limits, "MAX_DEMO_REQUESTS_PER_HOUR", 1)
    monkeypatch.setattr(limits, "MAX_CONCURRENT_DEMO_REQUESTS", 2)
    demo = DemoService(has_hourly_limit=True)
    with (
        demo.reserve_slot("a"),
        demo.reserve_slot("b"),
        pytest.raises(RateLimitError, match="busy"),
        demo.reserve_slot("c"),
    ):
        pass
    with demo.reserve_slot("c"):
        pass


def test_the_hourly_limit_applies_to_each_visitor(monkeypatch):
    monkeypatch.setattr(limits, "MAX_DEMO_REQUESTS_PER_HOUR", 1)
    demo = DemoService(has_hourly_limit=True)
    with (
        demo.reserve_slot("a"),
        demo.reserve_slot("b"),
        pytest.raises(RateLimitError, match="an hour"),
        demo.reserve_slot("a"),
    ):
        pass
