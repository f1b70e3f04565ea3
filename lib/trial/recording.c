#include "trial/recording.h"

#include <fcntl.h>

#include "base/file.h"
#include "trial/save.h"

#define GIVEN GUEST_RECORDING "/in"
#define TAKEN GUEST_RECORDING "/out"
/* The next warm trial takes this file away, and starts the recorder: see _repro_startup.py. */
#define WANTED GUEST_RECORDING "/wanted"

static int send_given(struct link *link, const char *folder, const char *name, struct error *err)
{
	auto_free char *source = path_join(folder, name), *target = path_join(GIVEN, name);
	auto_close int fd = open(source, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_errno(err, "cannot read '%s'", source);
	if (link_send_entry(link, "file", target, 0600, 0, NULL, err) < 0)
		return -1;
	return link_send_content(link, fd, source, err);
}

static int send_all_given(const struct recording *recording, struct link *link, struct error *err)
{
	auto_strv struct strv names = { 0 };

	if (link_send_entry(link, "folder", GUEST_RECORDING, 0700, 0, NULL, err) < 0 ||
	    link_send_entry(link, "folder", GIVEN, 0700, 0, NULL, err) < 0 ||
	    list_folder(&names, recording->given, err) < 0)
		return -1;
	strv_foreach(name, &names)
		if (send_given(link, recording->given, *name, err) < 0)
			return -1;
	return 0;
}

int recording_send(const struct recording *recording, struct link *link,
		   const struct guest_kit *guest, struct error *err)
{
	if (guest_files_send(guest->recorder, link, err) < 0)
		return -1;
	return send_all_given(recording, link, err);
}

int recording_send_warm(const struct recording *recording, struct link *link,
			const struct guest_kit *guest, bool has_recorder, struct error *err)
{
	if (!has_recorder && guest_files_send(guest->recorder, link, err) < 0)
		return -1;
	if (send_all_given(recording, link, err) < 0)
		return -1;
	return link_send_file(link, WANTED, 0600, (struct blob){ "", 0 }, err);
}

int recording_collect(const struct recording *recording, struct link *link, struct error *err)
{
	int64_t count = 0;

	return save_changes(&count, NULL, link, TAKEN, recording->taken, recording->limit, err);
}
