# The names that __init__.py imports on first use. A type checker that saw its __getattr__ would let any name through.

from emlin.platform.threads import Cancel as Cancel
from emlin.platform.threads import Cancelled as Cancelled
from emlin.sudoku.checking import Check as Check
from emlin.sudoku.checking import check as check
from emlin.sudoku.checking import check_many as check_many
from emlin.sudoku.climb import Climb as Climb
from emlin.sudoku.deals import compose_deal as compose_deal
from emlin.sudoku.explain_batch import explain_many as explain_many
from emlin.sudoku.goals import Find as Find
from emlin.sudoku.goals import Goal as Goal
from emlin.sudoku.minlex import canonical as canonical
from emlin.sudoku.minlex import canonical_many as canonical_many
from emlin.sudoku.minlex import canonical_pattern as canonical_pattern
from emlin.sudoku.neighbours import relabel as relabel
from emlin.sudoku.rater import Rated as Rated
from emlin.sudoku.rater import explain as explain
from emlin.sudoku.rater import rate as rate
from emlin.sudoku.rating import Rating as Rating
from emlin.sudoku.rating_batch import rate_many as rate_many
from emlin.sudoku.steps import Step as Step
from emlin.sudoku.walk import search as search
