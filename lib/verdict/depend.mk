$(call objects,lib/verdict/wording.c): lib/verdict/chinese.conf
