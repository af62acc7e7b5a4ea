"""Commands that run or publish a leaderboard, or take part in one."""
