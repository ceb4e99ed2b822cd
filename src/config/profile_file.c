#include "config/profile_file.h"

#include "base/file.h"
#include "config/name.h"
#include "nvcc/targets.h"

#include <stddef.h>

enum { SIZE_LIMIT = 256 << 10, TABLE_LIMIT = 256, FACT_LIMIT = 1 << 30 };

#define FACT(name) \
    { #name, offsetof(struct hardware, name) }

static const struct {
    const char *name;
    size_t offset;
} facts[] = {
    FACT(registers_per_sm),
    FACT(registers_per_block),
    FACT(registers_per_thread),
    FACT(threads_per_sm),
    FACT(threads_per_block),
    FACT(blocks_per_sm),
    FACT(warp_size),
    FACT(shared_per_sm),
    FACT(shared_per_block),
    FACT(shared_per_block_optin),
    FACT(shared_reserved_per_block),
    FACT(fp64_ratio),
};

struct reader {
    struct arena *arena;
    struct profile *profile;
    struct error *error;
};

static bool read_extends(struct reader *reader, const struct node *node) {
    return node_expect(node, NODE_TEXT, reader->error);
}

static bool read_description(struct reader *reader, const struct node *node) {
    reader->profile->description = node->text;
    return node_expect(node, NODE_TEXT, reader->error);
}

static bool read_measured(struct reader *reader, const struct node *node) {
    struct strvec choices = {0};
    strvec_push_all(reader->arena, &choices, "false", "true", NULL);
    size_t index = 0;
    if (!node_expect(node, NODE_TEXT, reader->error)) return false;
    if (!name_choose(reader->arena, "value", node->text, &choices, &index, reader->error))
        return node_blame(node, reader->error);
    reader->profile->measured = index;
    return true;
}

static bool read_cards(struct reader *reader, const struct node *node) {
    return node_texts(reader->arena, node, &reader->profile->cards, reader->error);
}

static bool read_architectures(struct reader *reader, const struct node *node) {
    struct strvec names = {0};
    if (!node_texts(reader->arena, node, &names, reader->error)) return false;
    reader->profile->architectures.count = 0;
    VEC_EACH (name, &names) {
        struct architecture parsed = architecture_parse(name_normalise(reader->arena, *name, '_'));
        if (!parsed.number || parsed.ptx || parsed.suffix) {
            error_format(reader->error, "'%s' is not an architecture such as sm_90", *name);
            return node_blame(node, reader->error);
        }
        VEC_PUSH(reader->arena, &reader->profile->architectures, parsed.number);
    }
    return true;
}

static bool read_hardware(struct reader *reader, const struct node *node) {
    struct strvec names = {0};
    for (size_t i = 0; i < COUNT_OF(facts); i++) strvec_push(reader->arena, &names, facts[i].name);
    if (!node_expect(node, NODE_MAP, reader->error)) return false;
    VEC_EACH (child, &node->children) {
        size_t index = 0;
        long value = 0;
        if (!name_choose(reader->arena, "hardware fact", child->key, &names, &index, reader->error))
            return node_blame(child, reader->error);
        if (!child->text || !text_to_long(child->text, &value) || value < 0 || value > FACT_LIMIT) {
            error_format(reader->error, "%s must be a whole number from 0 to %d", child->key,
                         FACT_LIMIT);
            return node_blame(child, reader->error);
        }
        *(long *)((char *)&reader->profile->hardware + facts[index].offset) = value;
    }
    return true;
}

static bool read_table(struct reader *reader, const struct node *node,
                       struct profile_table *table) {
    if (!node_expect(node, NODE_MAP, reader->error)) return false;
    VEC_EACH (child, &node->children) {
        struct profile_entry entry = {
            .name = child->key,
            .origin = arena_printf(reader->arena, "%s:%zu", child->path, child->line)};
        if (!node_texts(reader->arena, child, &entry.words, reader->error)) return false;
        const struct profile_entry *old = profile_table_find(table, entry.name);
        if (old)
            table->items[old - table->items] = entry;
        else
            VEC_PUSH(reader->arena, table, entry);
        if (table->count > TABLE_LIMIT) {
            error_format(reader->error, "%s has more entries than the limit of %d", node->key,
                         TABLE_LIMIT);
            return node_blame(child, reader->error);
        }
    }
    return true;
}

static bool read_precision(struct reader *reader, const struct node *node) {
    return read_table(reader, node, &reader->profile->precision);
}

static bool read_host(struct reader *reader, const struct node *node) {
    return read_table(reader, node, &reader->profile->host);
}

static bool read_search(struct reader *reader, const struct node *node) {
    return read_table(reader, node, &reader->profile->search);
}

static const struct {
    const char *key;
    bool (*read)(struct reader *reader, const struct node *node);
} fields[] = {
    {"extends", read_extends},     {"description", read_description},
    {"measured", read_measured},   {"cards", read_cards},
    {"arch", read_architectures},  {"hardware", read_hardware},
    {"precision", read_precision}, {"host", read_host},
    {"search", read_search},
};

bool profile_file_parse(struct arena *arena, const char *path, struct node *root,
                        struct error *error) {
    struct strbuf content;
    return file_read(arena, path, SIZE_LIMIT, &content, error) &&
           document_parse(arena, path, content.text, content.length, root, error) &&
           node_expect(root, NODE_MAP, error);
}

const struct node *profile_file_parent(const struct node *root) {
    VEC_EACH (child, &root->children) {
        if (name_equal(child->key, "extends") && child->text && *child->text) return child;
    }
    return NULL;
}

bool profile_file_apply(struct arena *arena, const struct node *root, struct profile *profile,
                        struct error *error) {
    struct strvec keys = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++) strvec_push(arena, &keys, fields[i].key);
    profile->cards = (struct strvec){0};
    profile->measured = false;
    profile->description = "";
    bool seen[COUNT_OF(fields)] = {false};
    struct reader reader = {arena, profile, error};
    VEC_EACH (child, &root->children) {
        size_t index = 0;
        if (!name_choose(arena, "key", child->key, &keys, &index, error))
            return node_blame(child, error);
        if (seen[index]) {
            error_format(error, "%s is given twice", child->key);
            return node_blame(child, error);
        }
        seen[index] = true;
        if (!fields[index].read(&reader, child)) return false;
    }
    return true;
}
