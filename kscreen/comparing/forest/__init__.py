"""The network-constrained forest of Anděl, Kléma and Krejčík (2014)."""
