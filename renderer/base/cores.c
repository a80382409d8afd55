#include "renderer/base/cores.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

// NaN where there is no such number, as for "max".
static double read_number(const char *folder, const char *name, int place) {
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    double numbers[] = {NAN, NAN};
    FILE *file = fopen(path, "re");
    if (file && fscanf(file, "%lf %lf", &numbers[0], &numbers[1]) <= place)
        numbers[place] = NAN;
    if (file)
        fclose(file);
    return numbers[place];
}

static double quota_of(const char *folder) {
    double version_2 = read_number(folder, "cpu.max", 0) / read_number(folder, "cpu.max", 1),
           version_1 = read_number(folder, "cpu.cfs_quota_us", 0) /
                       read_number(folder, "cpu.cfs_period_us", 0);
    return version_2 > 0 ? version_2 : version_1 > 0 ? version_1 : INFINITY;
}

double cgroup_quota(const char *membership, const char *mount) {
    double quota = INFINITY;
    FILE *groups = fopen(membership, "re");
    char line[PATH_MAX], folder[PATH_MAX];
    // Each line is NUMBER:CONTROLLERS:PATH, with no controllers in version 2.
    while (groups && fgets(line, sizeof line, groups)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (!group || (*controllers && !strstr(controllers, "cpu")))
            continue;
        int root_length = snprintf(folder, sizeof folder, "%s/%s", mount, controllers);
        snprintf(folder, sizeof folder, "%s/%s%s/", mount, controllers, group);
        for (char *end; (end = strrchr(folder, '/')) && end >= folder + root_length;) {
            *end = '\0';
            quota = fmin(quota, quota_of(folder));
        }
    }
    if (groups)
        fclose(groups);
    return quota;
}

int usable_cores(void) {
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return (int)fmin(cores, ceil(cgroup_quota("/proc/self/cgroup", "/sys/fs/cgroup")));
}
