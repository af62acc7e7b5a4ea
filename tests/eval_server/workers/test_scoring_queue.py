from tests.eval_server.workers.crashing_jobs import SCORING_MARKER
from tests.helpers.server import wait_until


def get_response(service, entry_id):
    return service.presenter.build_entry_response(service.store.find_entry(entry_id))


def test_an_upload_that_crashes_scoring_fails_alone_and_uses_no_quota(service, submit):
    with service.run_background_threads():
        crashing_id, valid_id = submit(0, SCORING_MARKER), submit(1)
        wait_until(lambda: not service.queue.list_pending_entries())
        assert "crashed, twice" in get_response(service, crashing_id).error
        assert get_response(service, valid_id).status == "scored"
        assert service.quota.count_remaining("team") == 4
        assert submit(0) != crashing_id


def test_a_submission_is_queued_ahead_of_an_earlier_baseline(service, submit):
    baseline_id, submission_id = submit(0, kind="baseline", team=""), submit(1)
    assert [entry.id for entry in service.queue.list_pending_entries()] == [submission_id, baseline_id]
    assert [get_response(service, entry_id).queue_position for entry_id in (submission_id, baseline_id)] == [0, 1]


def test_a_server_error_keeps_uploads_queued_until_it_is_fixed(service, submit, home):
    ground_truth_path = next(home.rglob("ground-truth/3.png"))
    moved_path = ground_truth_path.rename(ground_truth_path.with_name("moved"))
    submit(0, kind="baseline", team="")
    entry_id = submit(1)
    with service.run_background_threads():
        wait_until(lambda: service.queue.blocking_error)
        assert get_response(service, entry_id).is_blocked
        moved_path.rename(ground_truth_path)
        wait_until(lambda: len(service.presenter.rank_entries().entries) == 2)
