$(call objects,lib/triage/pictures.c): cmd/guest/python/read_pictures.py
$(call objects,lib/triage/candidates.c): $(wildcard cmd/guest/python/witness/*.py)
