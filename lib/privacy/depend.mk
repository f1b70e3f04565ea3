$(call objects,lib/privacy/shapes.c): lib/privacy/chinese_phrase.regex
