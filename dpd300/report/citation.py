"""The citation of the benchmark's paper, read from the dataset card."""

import re

from dpd300.dataset.card import read_card_template


def read_bibtex() -> str:
    """Return the paper's BibTeX entry, with a trailing newline."""
    return read_card_template().partition("```bibtex\n")[2].partition("```")[0]


def read_citation_key() -> str:
    r"""Return the entry's key, for `\cite`."""
    return read_bibtex().partition("{")[2].partition(",")[0]


def format_citation() -> str:
    """Return the citation as one line of plain text."""
    fields = dict(re.findall(r"(\w+) *= \{(.*)\}", read_bibtex()))
    authors = fields["author"].replace(" and ", ", ")
    return "{}: {title}. {journal} {volume}({number}), {year}. doi:{doi}".format(authors, **fields)
