$(call objects,lib/trial/steps.c): $(wildcard cmd/guest/python/steps/*.py)
