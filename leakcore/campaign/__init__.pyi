from .expected_finds import Finds, Outlook
from .plan import Plan, make_plan
from .plan_records import save_plan, saved_plans
from .records import open_ledger, record_results, retrain_and_score
from .results import Ledger, hit_rates, leak_rates, matched, measured_leak_rates, read_results
from .retraining import compare_runs, retrain, training_set
from .routing.budget import CrewBudget
from .scores import read_scored_samples, read_scores
from .settings import LeakRate, PlanSettings
from .sheet import crew_table, summary, write_plan

__all__ = [
    "CrewBudget",
    "Finds",
    "LeakRate",
    "Ledger",
    "Outlook",
    "Plan",
    "PlanSettings",
    "compare_runs",
    "crew_table",
    "hit_rates",
    "leak_rates",
    "make_plan",
    "matched",
    "measured_leak_rates",
    "open_ledger",
    "read_results",
    "read_scored_samples",
    "read_scores",
    "record_results",
    "retrain",
    "retrain_and_score",
    "save_plan",
    "saved_plans",
    "summary",
    "training_set",
    "write_plan",
]
