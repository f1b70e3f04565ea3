#include "engine/engine.h"

#include "engine/docker/docker.h"

void image_clear(struct image *image)
{
	free(image->id);
	free(image->digest);
	*image = (struct image){ 0 };
}

int engine_check_name(const char *name, struct error *err)
{
	if (!streq(name, "docker"))
		return error_usage(err, "unknown engine '%s'; the engines are: docker", name);
	return 0;
}

int engine_open(struct engine **out, const char *name, int cancel, struct error *err)
{
	if (name && engine_check_name(name, err) < 0)
		return -1;
	return docker_open(out, cancel, err) < 0 ? error_blame(err, "engine") : 0;
}

void engine_close(struct engine **engine)
{
	if (*engine) {
		free((*engine)->version);
		(*engine)->ops->close(TAKE(*engine));
	}
}
