/* Stands in for NVIDIA's driver library: one device, and only what the probe asks. */
#include <stdio.h>

#ifndef CAPABILITY
#define CAPABILITY 86
#endif

int cuInit(unsigned flags);
int cuDeviceGetCount(int *count);
int cuDriverGetVersion(int *version);
int cuDeviceGet(int *device, int index);
int cuDeviceGetName(char *name, int size, int device);
int cuDeviceComputeCapability(int *major, int *minor, int device);

int cuInit(unsigned flags)
{
	return flags != 0;
}

int cuDeviceGetCount(int *count)
{
	*count = 1;
	return 0;
}

int cuDriverGetVersion(int *version)
{
	*version = 12040;
	return 0;
}

int cuDeviceGet(int *device, int index)
{
	*device = index;
	return 0;
}

int cuDeviceGetName(char *name, int size, int device)
{
	snprintf(name, (size_t)size, "Stand-in");
	return device != 0;
}

int cuDeviceComputeCapability(int *major, int *minor, int device)
{
	*major = CAPABILITY / 10;
	*minor = CAPABILITY % 10;
	return device != 0;
}
