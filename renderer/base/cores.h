// How much of the machine is ours.
#pragma once

// By the affinity mask, and the quota of a container or a service.
int usable_cores(void);

// The least CPU quota, in cores, from the control groups that the file `membership` lists up to
// `mount`. Infinite if there is none.
double cgroup_quota(const char *membership, const char *mount);
