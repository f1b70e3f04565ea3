#include "guest.h"

#include <fcntl.h>
#include <sys/ioctl.h>

static void resize(int master, const struct str *size)
{
	const struct winsize window = { .ws_row = (unsigned short)wire_get_number(size, "rows", 24),
					.ws_col = (unsigned short)wire_get_number(size, "columns",
										  80) };

	ioctl(master, TIOCSWINSZ, &window);
}

void terminal_open(int ends[2], const struct str *size)
{
	ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (ends[0] < 0 || unlockpt(ends[0]) < 0 ||
	    (ends[1] = ioctl(ends[0], TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0)
		give_up("cannot open a terminal");
	resize(ends[0], size);
}

bool terminal_serve(int master)
{
	static struct wire_frame frame;
	static struct str keys;

	while (channel_poll(&frame)) {
		if (frame.type == WIRE_KEYS)
			str_add(&keys, frame.payload.data, frame.payload.len);
		else if (frame.type == WIRE_RESIZE)
			resize(master, &frame.payload);
	}

	ssize_t put = keys.len ? write(master, keys.data, keys.len) : 0;
	if (put > 0)
		str_drop_front(&keys, (size_t)put);
	return keys.len;
}
