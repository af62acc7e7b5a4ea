"""The paper's tables and figures, generated from a leaderboard. The table modules do not import Matplotlib."""
