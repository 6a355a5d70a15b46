"""Sudoku: checking, canonical forms, symmetry, searching and rating."""
