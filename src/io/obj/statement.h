// The statements of an OBJ or MTL file: a keyword and the rest of its line.
#ifndef WT_IO_OBJ_STATEMENT_H
#define WT_IO_OBJ_STATEMENT_H

#include "io/mesh/model.h"

// The texts last only for the call.
typedef wt_status wt_statement_reader(void *context, wt_text keyword, wt_text rest,
                                      wt_error *error);

// Calls `read` for each statement in `text`, a part of `file`, with continued lines joined and
// comment lines skipped. A failure gains its line number.
wt_status wt_read_statements(const wt_file *file, wt_text text, wt_statement_reader *read,
                             void *context, wt_error *error);

// Refuses a file that starts as UTF-16 or as binary data, where no statement would be recognised.
wt_status wt_statement_check_text(wt_text text, wt_error *error);

// Whether more than a comment is left.
static inline bool wt_statement_continues(wt_text *rest) {
    return wt_text_skip_space(rest) && *rest->at != '#';
}

// `text` without spaces or a pair of double quotes around it.
wt_text wt_statement_unquote(wt_text text);

#endif
