import pytest


def search_catalogue(page, query):
    page.fill("[type=search]", query)
    links = page.locator(".card:visible").evaluate_all("cards => cards.map((card) => card.pathname)")
    return [link.removeprefix("/lessons/") for link in links]


@pytest.mark.parametrize("language", ["en", "pt-BR"])
def test_search_matches_alternative_spellings(page, site_url, language):
    page.goto(f"{site_url}/?lang={language}")
    expected_slugs = {
        ("Romania",): ["search"],
        ("alpha beta", "alphabeta", "Alpha-Beta", "tic tac toe", "tictactoe"): ["minimax"],
        ("k means", "kmeans", "K-means"): ["k-means", "gaussian-mixture"],
        ("a star", "A*", "a estrela"): ["search", "eight-puzzle"],
        ("8 puzzle", "8-puzzle", "eight puzzle"): ["eight-puzzle"],
    }
    for queries, expected in expected_slugs.items():
        for query in queries:
            assert search_catalogue(page, query) == expected, query
