"""Steps that are fitted on some samples and applied to any. None of them sees a label.

In every matrix here, NaN is a missing value and -inf one below the detection limit.
"""
