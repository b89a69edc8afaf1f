# Tests of this suite.
