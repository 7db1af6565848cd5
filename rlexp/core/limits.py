"""The stated limits. Input past one of them is refused before any work starts."""

SPEC_BYTES = 2_000_000
SPEC_DEPTH = 20
SPEC_VALUES = 300_000  # after aliases are expanded
CONFIGURATIONS = 10_000
RUNS = 250_000  # over all configurations
BUDGET = 10**12  # episodes or steps
ROWS = 2_000_000  # of one run's CSV
RUN_BYTES = 2**30  # working memory of one run
WEIGHTS = 2**24  # of one run
STATES = 1_000_000
ACTIONS = 100_000  # that a Gymnasium space is listed as
TRANSITIONS = 5_000_000
TABLE_ENTRIES = 2**25  # of the features of every state of a finite task
FILE_BYTES = 2**28  # of a plugin or a data file, unpacked
