"""One panel, fitted for good: predicting with it, saving it, and testing it on a cohort."""
