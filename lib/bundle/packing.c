#include "bundle/packing.h"

void packed_files_clear(struct packed_files *files)
{
	for (size_t i = 0; i < files->count; i++) {
		free(files->items[i].path);
		str_clear(&files->items[i].content);
	}
	free(files->items);
	*files = (struct packed_files){ 0 };
}

void packing_clear(struct packing *packing)
{
	packed_files_clear(&packing->files);
	packed_files_clear(&packing->spares);
	map_clear(&packing->left_out);
	remarks_clear(&packing->changes);
	remarks_clear(&packing->notes);
	manifest_free(&packing->manifest);
}

void packing_update_manifest(struct packing *packing)
{
	struct manifest *manifest = packing->manifest;

	map_clear(&manifest->files);
	for (size_t i = 0; i < packing->files.count; i++) {
		const struct packed *file = &packing->files.items[i];
		struct hash hash = hash_bytes(str_text(&file->content), file->content.len);

		map_set(&manifest->files, file->path, hash.hex);
	}
	/* The bundle's bytes do not depend on the packer's language. */
	strv_clear(&manifest->notes);
	remarks_describe(&manifest->notes, &packing->notes, ENGLISH);
}
