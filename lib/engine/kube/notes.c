/* A cluster cannot be asked what it has, so what this user had it pull or build is noted here. */
#include "base/file.h"
#include "base/hash.h"
#include "engine/kube/internal.h"

char *kube_note_path(const struct kube *kube, const char *folder, const char *name)
{
	auto_free char *relative =
		xformat("clusters/%.16s/%s/%s", hash_text(kube->engine.address).hex, folder, name);

	return user_path(FOLDER_CACHE, relative);
}

int kube_remember_store(const struct kube *kube, const char *store, struct error *err)
{
	auto_free char *path = kube_note_path(kube, "stores", store);

	if (file_replace(path, "", 0, 0644, err) < 0)
		return error_blame(err, CAUSE_INSTALL);
	return 0;
}
