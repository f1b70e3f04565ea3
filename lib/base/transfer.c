#include "base/transfer.h"

#include "base/clock.h"

static int is_cancelled(void *cancel, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
			curl_off_t sent)
{
	auto_error struct error err = { 0 };

	(void)to_get, (void)got, (void)to_send, (void)sent;
	return pause_for(0, *(const int *)cancel, &err) < 0;
}

void transfer_obey_cancel(CURL *handle, const int *cancel)
{
	curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
	curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, is_cancelled);
	curl_easy_setopt(handle, CURLOPT_XFERINFODATA, cancel);
}
