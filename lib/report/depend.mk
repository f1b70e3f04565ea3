$(call objects,lib/report/page.c): lib/report/page.html
