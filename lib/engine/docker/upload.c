/* Putting what a container needs into its volumes, between creating and starting it. */
#include "engine/docker/internal.h"

#include <archive.h>
#include <archive_entry.h>

#include "base/file.h"

static la_ssize_t gather(struct archive *archive, void *tar, const void *bytes, size_t len)
{
	(void)archive;
	str_add(tar, bytes, len);
	return (la_ssize_t)len;
}

/* One entry: a file if `content` has bytes, or else a folder. */
static int upload(struct docker *docker, const char *container, const char *path,
		  struct blob content, const struct sandbox_spec *spec, struct error *err)
{
	struct archive *writer = must(archive_write_new());
	struct archive_entry *entry = must(archive_entry_new());
	auto_free char *volume = path_parent(path);
	auto_free char *url = xformat("/containers/%s/archive?path=%s", container, volume);
	auto_response struct response response = { 0 };
	auto_str struct str tar = { 0 };

	archive_entry_set_pathname(entry, path_name(path));
	archive_entry_set_mode(entry, (content.len ? AE_IFREG : AE_IFDIR) | 0755);
	archive_entry_set_size(entry, (la_int64_t)content.len);
	archive_entry_set_uid(entry, spec->uid);
	archive_entry_set_gid(entry, spec->gid);

	bool packed =
		archive_write_set_format_pax_restricted(writer) == ARCHIVE_OK &&
		archive_write_open(writer, &tar, NULL, gather, NULL) == ARCHIVE_OK &&
		archive_write_header(writer, entry) == ARCHIVE_OK &&
		(!content.len || archive_write_data(writer, content.bytes, content.len) > 0) &&
		archive_write_close(writer) == ARCHIVE_OK;
	archive_entry_free(entry);
	archive_write_free(writer);
	if (!packed)
		return error_set(err, "cannot pack '%s'", path);
	return docker_call(&response, docker,
			   &(struct request){ .method = "PUT", .path = url, .tar = &tar }, err);
}

int docker_fill_volumes(struct docker *docker, const char *container,
			const struct sandbox_spec *spec, struct error *err)
{
	/* A new volume is root's, so the store is a folder within it that belongs to the sandbox's
	 * user. */
	if (spec->fills_store &&
	    upload(docker, container, STORE_FOLDER, (struct blob){ 0 }, spec, err) < 0)
		return -1;
	return docker_binds_guest(docker)
		       ? 0
		       : upload(docker, container, UPLOADED_GUEST, spec->guest, spec, err);
}
