/* What blocking transfers with libcurl share. */
#pragma once

#include <curl/curl.h>

/* End the transfer once the descriptor *cancel becomes readable. */
void transfer_obey_cancel(CURL *handle, const int *cancel);
