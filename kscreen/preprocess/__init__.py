"""Steps that are fitted on some samples and applied to any. None of them sees a label.

In every matrix here, NaN is a missing value, -inf one too low to measure, and inf one too high.
"""
