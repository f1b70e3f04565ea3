/* Putting files into a container, between creating and starting it. */
#include "engine/docker/internal.h"

#include <archive.h>
#include <archive_entry.h>

#include "base/file.h"

static la_ssize_t gather(struct archive *archive, void *bytes, const void *more, size_t len)
{
	(void)archive;
	str_add(bytes, more, len);
	return (la_ssize_t)len;
}

void tar_add(struct tar *tar, const struct tar_entry *file)
{
	struct archive_entry *entry = must(archive_entry_new());

	if (!tar->writer) {
		tar->writer = must(archive_write_new());
		archive_write_set_format_gnutar(tar->writer);
		archive_write_open(tar->writer, &tar->bytes, NULL, gather, NULL);
	}
	archive_entry_set_pathname(entry, file->path + (*file->path == '/'));
	archive_entry_set_mode(entry, file->mode);
	archive_entry_set_size(entry, (la_int64_t)file->content.len);
	archive_entry_set_uid(entry, file->uid);
	archive_entry_set_gid(entry, file->gid);
	tar->failed |= archive_write_header(tar->writer, entry) != ARCHIVE_OK ||
		       archive_write_data(tar->writer, file->content.bytes, file->content.len) < 0;
	archive_entry_free(entry);
}

void tar_clear(struct tar *tar)
{
	archive_write_free(tar->writer);
	str_clear(&tar->bytes);
}

int docker_upload(struct docker *docker, const char *container, const char *folder, struct tar *tar,
		  struct error *err)
{
	auto_free char *url = xformat("/containers/%s/archive?path=%s", container, folder);
	const struct request request = { .method = "PUT", .path = url, .tar = &tar->bytes };
	auto_response struct response response = { 0 };

	if (tar->failed || archive_write_close(tar->writer) != ARCHIVE_OK)
		return error_set(err, "cannot pack the files for '%s'", folder);
	return docker_call(&response, docker, &request, err);
}

/* Put one file or folder, which the sandbox's user owns, into the volume that is its parent. */
static int upload_one(struct docker *docker, const char *container, const char *path, mode_t mode,
		      struct blob content, const struct sandbox_spec *spec, struct error *err)
{
	CLEANUP(tar_clear) struct tar tar = { 0 };
	auto_free char *volume = path_parent(path);

	tar_add(&tar, &(struct tar_entry){ .path = path_name(path),
					   .mode = mode,
					   .uid = spec->uid,
					   .gid = spec->gid,
					   .content = content });
	return docker_upload(docker, container, volume, &tar, err);
}

/* Docker looks for a folder and then makes it, so one of two uploads at once may find it made. */
static int upload_shared_folder(struct docker *docker, const char *container, const char *path,
				mode_t mode, const struct sandbox_spec *spec, struct error *err)
{
	if (upload_one(docker, container, path, S_IFDIR | mode, (struct blob){ 0 }, spec, err) == 0)
		return 0;
	if (!strstr(err->message, "file exists"))
		return -1;
	error_clear(err);
	return upload_one(docker, container, path, S_IFDIR | mode, (struct blob){ 0 }, spec, err);
}

int docker_fill_volumes(struct docker *docker, const char *container,
			const struct sandbox_spec *spec, struct error *err)
{
	/* The engine remaps the owner of what is uploaded even for a container that it does not. */
	mode_t store_mode = docker_leaves_user_namespace(docker, spec) ? 0777 : 0755;

	/* A new volume is root's, so the store is a folder in it that the sandbox's user owns. */
	if (spec->fills_store && upload_one(docker, container, STORE_FOLDER, S_IFDIR | store_mode,
					    (struct blob){ 0 }, spec, err) < 0)
		return -1;
	/* Nobody can list it. Its owner cannot change that in a script's read-only mount. */
	if (fills_package_store(spec) && upload_shared_folder(docker, container, PACKAGES_FOLDER,
							      store_mode & ~0444U, spec, err) < 0)
		return -1;
	if (docker_binds_guest(docker))
		return 0;
	return upload_one(docker, container, UPLOADED_GUEST, S_IFREG | 0755, spec->guest, spec,
			  err);
}
