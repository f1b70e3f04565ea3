$(call objects,lib/issue/vocabulary.c): lib/issue/vocabulary.conf
