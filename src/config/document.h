// A YAML file as a tree, within limits on depth and size.
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum node_kind { NODE_TEXT, NODE_LIST, NODE_MAP };

struct node {
    enum node_kind kind;
    const char *text; // NULL unless it is text
    const char *key;  // in a map; otherwise NULL
    const char *path;
    size_t line;
    VEC(struct node) children;
};

// An empty document gives an empty map.
bool document_parse(struct arena *arena, const char *path, const char *bytes, size_t size,
                    struct node *root, struct error *error);

// A map's child, or NULL.
const struct node *node_child(const struct node *map, const char *key);
// Fails unless the node is of this kind. An empty value is an empty list or map.
bool node_expect(const struct node *node, enum node_kind kind, struct error *error);
// Appends a list of texts, or one text.
bool node_texts(struct arena *arena, const struct node *node, struct strvec *texts,
                struct error *error);
// Gives an error the node's file and line. Returns false.
bool node_blame(const struct node *node, struct error *error);
