# The CBLAS that large matrix products use.
