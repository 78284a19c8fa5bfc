"""The network forest's compiled parts."""
