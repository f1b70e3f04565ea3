$(call objects,lib/framework/load.c): frameworks.conf
