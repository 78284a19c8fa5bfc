"""The verdict: the whole procedure again, on held-out samples and on shuffled labels."""
