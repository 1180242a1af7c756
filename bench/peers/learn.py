"""The peer of `dedupe --learn`: Splink on DuckDB. Usage: learn.py INPUT OUTPUT THREADS

Its comparisons and blocking rules were written for this file, knowing how it was made. Town and postcode are one
comparison, since they say the same, and each training pass is limited to a sample.
"""

import sys

import duckdb
import splink.comparison_level_library as level
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

source, target, threads = sys.argv[1:]
db = duckdb.connect(config={"threads": threads, "preserve_insertion_order": False, "memory_limit": "10GB"})
db.execute("SET enable_progress_bar = false")
db.execute("CREATE TABLE people AS SELECT row_number() OVER () AS unique_id, * FROM read_csv(?, all_varchar = true)", [source])


def ladder(column, *closer):
    same = level.ExactMatchLevel(column, term_frequency_adjustments=column in ("given_name", "surname"))
    return compare.CustomComparison([level.NullLevel(column), same, *closer, level.ElseLevel()], column)


swapped = level.ColumnsReversedLevel("given_name", "surname")
settings = SettingsCreator(
    link_type="dedupe_only",
    comparisons=[
        ladder("given_name", swapped, level.JaroWinklerLevel("given_name", 0.88)),
        ladder("surname", swapped, level.JaroWinklerLevel("surname", 0.88)),
        ladder("born", level.LevenshteinLevel("born", 1)),
        ladder("address", level.LevenshteinLevel("address", 2)),
        ladder("postcode", level.ExactMatchLevel("town")),
        ladder("phone", level.LevenshteinLevel("phone", 2)),
    ],
    blocking_rules_to_generate_predictions=[
        block_on("phone"),
        block_on("born", "given_name"),
        block_on("born", "surname"),
        block_on("born", "postcode"),
        block_on("given_name", "surname"),
        block_on("address", "postcode"),
        block_on("address", "town"),
    ],
    retain_matching_columns=False,
    additional_columns_to_retain=["id"],
)
linker = Linker(DuckDBAPI(db).register("people"), settings, log_level="ERROR")
linker.training.estimate_probability_two_random_records_match([block_on("born", "phone")], recall=0.55)
linker.training.estimate_u_using_random_sampling(max_pairs=2e6, seed=1)
for rule in (block_on("born", "surname"), block_on("given_name", "phone")):
    linker.training.estimate_parameters_using_expectation_maximisation(rule, estimate_without_term_frequencies=True, max_pairs=3e5)
pairs = linker.inference.predict(threshold_match_probability=0.5).as_duckdbpyrelation()
pairs.select("id_l AS a, id_r AS b, round(match_probability, 9) AS probability").write_csv(target)
