from core.jobs import Sweep
from search.indexing import index_changes

SWEEPS = (Sweep("index for search", 3, index_changes),)
