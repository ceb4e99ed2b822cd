#include "config/owner.h"

#include "base/text.h"

#include <sys/stat.h>
#include <unistd.h>

static bool is_trusted(const struct owner_rule *rule, uid_t owner) {
    struct stat source;
    return owner == 0 || owner == geteuid() ||
           (stat(rule->source, &source) == 0 && source.st_uid == owner);
}

bool owner_accepts(struct arena *arena, struct owner_rule *rule, const char *path) {
    // A link counts too: a stranger's link could point at any of the user's own files.
    struct stat link;
    struct stat target;
    if (lstat(path, &link) != 0) return false;
    const char *fault = NULL;
    if (stat(path, &target) != 0 || !S_ISREG(target.st_mode))
        fault = "it is not a regular file";
    else if (!is_trusted(rule, link.st_uid) || !is_trusted(rule, target.st_uid))
        fault = "it does not belong to you, to root or to the owner of the source";
    if (!fault) return true;
    const char *warning = arena_printf(arena, "warning: skipping %s: %s", path, fault);
    if (!strvec_contains(rule->warnings, warning)) strvec_push(arena, rule->warnings, warning);
    return false;
}
