from tests.helpers.cli import run_cli


def test_a_second_server_is_refused(local_server):
    assert "already using" in run_cli(local_server.home, "serve", "--port", 0, fails=True)


def test_a_build_is_refused_while_a_server_runs(local_server, tiny_release):
    assert "already using" in run_cli(local_server.home, "build", tiny_release, fails=True)
