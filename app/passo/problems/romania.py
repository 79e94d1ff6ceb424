"""The road map of Romania, from Russell and Norvig, Artificial Intelligence: A Modern Approach."""

import math
from typing import Literal

Edition = Literal["first", "later"]

# fmt: off
ROADS: list[tuple[str, str, float]] = [  # two-way, in km
    ("Arad", "Sibiu", 140), ("Arad", "Timisoara", 118), ("Arad", "Zerind", 75),
    ("Bucharest", "Fagaras", 211), ("Bucharest", "Giurgiu", 90), ("Bucharest", "Pitesti", 101),
    ("Bucharest", "Urziceni", 85), ("Craiova", "Drobeta", 120), ("Craiova", "Pitesti", 138),
    ("Craiova", "Rimnicu Vilcea", 146), ("Drobeta", "Mehadia", 75), ("Eforie", "Hirsova", 86),
    ("Fagaras", "Sibiu", 99), ("Hirsova", "Urziceni", 98), ("Iasi", "Neamt", 87), ("Iasi", "Vaslui", 92),
    ("Lugoj", "Mehadia", 70), ("Lugoj", "Timisoara", 111), ("Oradea", "Sibiu", 151),
    ("Oradea", "Zerind", 71), ("Pitesti", "Rimnicu Vilcea", 97), ("Rimnicu Vilcea", "Sibiu", 80),
    ("Urziceni", "Vaslui", 142),
]
COORDINATES: dict[str, tuple[float, float]] = {  # y grows northwards
    "Arad": (91, 492), "Bucharest": (400, 327), "Craiova": (253, 288), "Drobeta": (165, 299),
    "Eforie": (562, 293), "Fagaras": (305, 449), "Giurgiu": (375, 270), "Hirsova": (534, 350),
    "Iasi": (473, 506), "Lugoj": (165, 379), "Mehadia": (168, 339), "Neamt": (406, 537),
    "Oradea": (131, 571), "Pitesti": (320, 368), "Rimnicu Vilcea": (233, 410), "Sibiu": (207, 457),
    "Timisoara": (94, 410), "Urziceni": (456, 350), "Vaslui": (509, 444), "Zerind": (108, 531),
}
DISTANCES_TO_BUCHAREST: dict[str, float] = {  # in a straight line, as the first edition prints them
    "Arad": 366, "Bucharest": 0, "Craiova": 160, "Drobeta": 242, "Eforie": 161, "Fagaras": 178,
    "Giurgiu": 77, "Hirsova": 151, "Iasi": 226, "Lugoj": 244, "Mehadia": 241, "Neamt": 234, "Oradea": 380,
    "Pitesti": 98, "Rimnicu Vilcea": 193, "Sibiu": 253, "Timisoara": 329, "Urziceni": 80, "Vaslui": 199,
    "Zerind": 374,
}
# fmt: on
LATER_EDITION_DISTANCES = {"Fagaras": 176, "Pitesti": 100}  # those that differ from the first edition's


def compute_straight_line_distances(goal: str, edition: Edition) -> dict[str, float]:
    """City -> distance to `goal`: from the book's table for Bucharest, and otherwise from `COORDINATES`.

    Computed distances are rounded down, which keeps them admissible and, with integer road lengths, consistent.
    """
    if goal == "Bucharest":
        return DISTANCES_TO_BUCHAREST | (LATER_EDITION_DISTANCES if edition == "later" else {})
    return {
        city: math.floor(math.dist(position, COORDINATES[goal])) for city, position in COORDINATES.items()
    }
