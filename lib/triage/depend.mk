$(call objects,lib/triage/pictures.c): cmd/guest/python/read_pictures.py
