#include "config/settings.h"

#include "base/path.h"
#include "base/text.h"
#include "config/name.h"
#include "config/profile.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const struct key_definition key_definitions[KEY_COUNT] = {
    [KEY_PROFILE] = {"profile",
                     .help = "a profile's name, sm_NN or a YAML file (the installed cards)",
                     .traits = KEY_NOT_UNDER_GPU},
    [KEY_PRECISION] = {"precision", "ieee",
                       .help = "ieee, sm_1x, fast, strict or one that the profile adds"},
    [KEY_HOST] = {"host", "safe", .help = "none, safe, native or one that the profile adds"},
    [KEY_FLAGS] = {"flags", .help = "further nvcc flags"},
    [KEY_LEGACY_ARCH] = {"legacy-arch", "retarget", "retarget error",
                         .help = "retarget or error, for a removed architecture"},
    [KEY_NVCC] = {"nvcc", .help = "the real compiler (CUDA_HOME, CUDA_PATH, then PATH)"},
    [KEY_LAUNCHER] = {"launcher", "none", "none ccache sccache",
                      .help = "none, ccache or sccache, run between us and nvcc"},
    [KEY_CONFIG] = {"config", .help = "a .nvcctune to use in place of the search",
                    .traits = KEY_PATH | KEY_NOT_IN_FILES},
    [KEY_RESULTS] = {"results", "on", "on off", .help = "on or off: apply tuned results"},
    [KEY_LOCK] = {"lock", .help = "a lock file to use in place of .nvcctune.lock",
                  .traits = KEY_PATH | KEY_NOT_IN_FILES},
    [KEY_TRACK] = {"track", "on", "on off",
                   .help = "on or off: show settings to depfiles and caches"},
};

bool setting_blame(const struct setting *setting, struct error *error) {
    if (setting->origin && !*error->origin) error_format_origin(error, "%s", setting->origin);
    return false;
}

static bool check_choice(struct arena *arena, const struct key_definition *key,
                         struct setting *setting, struct error *error) {
    struct strvec choices = {0};
    size_t index = 0;
    strvec_split(arena, &choices, key->choices, " ");
    if (!name_choose(arena, arena_printf(arena, "%s value", key->name), setting->value, &choices,
                     &index, error))
        return setting_blame(setting, error);
    setting->value = choices.items[index];
    return true;
}

static const char *anchor_path(struct arena *arena, const struct setting *setting) {
    const char *home = getenv("HOME");
    const char *in_home = text_after(setting->value, "~/");
    if (in_home && home) return path_join(arena, home, in_home);
    return setting->directory ? path_join(arena, setting->directory, setting->value)
                              : setting->value;
}

bool setting_check(struct arena *arena, struct setting *setting, struct error *error) {
    struct strvec names = {0};
    for (size_t i = 0; i < KEY_COUNT; i++) strvec_push(arena, &names, key_definitions[i].name);
    size_t index = 0;
    if (!name_choose(arena, "setting", setting->key, &names, &index, error))
        return setting_blame(setting, error);
    const struct key_definition *key = &key_definitions[index];
    setting->key = key->name;
    if (setting->directory && key->traits & KEY_NOT_IN_FILES) {
        error_format(error, "%s cannot be set in a file", key->name);
        error_format_hint(error, "use --tuned-%s or the environment", key->name);
        return setting_blame(setting, error);
    }
    if (index == KEY_FLAGS) return true;
    if (!*setting->value) {
        error_format(error, "%s has no value", key->name);
        error_format_hint(error, "%s: %s", key->name, key->help);
        return setting_blame(setting, error);
    }
    if (key->choices) return check_choice(arena, key, setting, error);
    if (key->traits & KEY_PATH || (index == KEY_NVCC && strchr(setting->value, '/')) ||
        (index == KEY_PROFILE && profile_is_path(setting->value)))
        setting->value = anchor_path(arena, setting);
    return true;
}

enum key setting_key(const struct setting *setting) {
    enum key key = 0;
    while (key + 1 < KEY_COUNT && !text_equal(key_definitions[key].name, setting->key)) key++;
    return key;
}

struct settings settings_defaults(void) {
    struct settings settings = {0};
    for (size_t i = 0; i < KEY_COUNT; i++)
        settings.values[i] =
            (struct setting){.key = key_definitions[i].name, .value = key_definitions[i].fallback};
    return settings;
}

void settings_apply(struct arena *arena, struct settings *settings, struct setting setting) {
    enum key key = setting_key(&setting);
    settings->values[key] = setting;
    if (key != KEY_FLAGS) return;
    if (*setting.value)
        VEC_PUSH(arena, &settings->flags, setting);
    else
        settings->flags = (struct setting_list){0};
}

bool settings_read_environment(struct arena *arena, struct setting_list *list,
                               struct error *error) {
    for (size_t i = 0; i < KEY_COUNT; i++) {
        const char *key = key_definitions[i].name;
        char *variable = arena_printf(arena, "NVCC_TUNED_%s", name_normalise(arena, key, '_'));
        for (char *at = variable; *at; at++) *at = (char)toupper((unsigned char)*at);
        struct setting setting = {.key = key, .value = getenv(variable), .origin = variable};
        if (!setting.value || !*setting.value) continue;
        if (!setting_check(arena, &setting, error)) return false;
        VEC_PUSH(arena, list, setting);
    }
    return true;
}

const char *settings_user_directory(struct arena *arena) {
    const char *base = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME");
    if (base && *base) return path_join(arena, base, "nvcc-tuned");
    return home && *home ? path_join(arena, home, ".config/nvcc-tuned") : NULL;
}
