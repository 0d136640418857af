// --mpi: joins the cluster before a command, and leaves it or ends it afterwards.
#include "cli.h"

int run_on_ranks(const command *c, session *s) {
    wt_options *options = &s->options;
    if (!options->mpi) return c->run(s);
    wt_error error;
    wt_status status = wt_cluster_join(&options->cluster, &error);
    if (status == WT_OK && !options->device && !options->group.devices)
        status = wt_cluster_choose_device(options->cluster, &options->device, &error);
    if (wt_cluster_rank(options->cluster)) { // rank 0 speaks for all
        options->quiet = true;
        options->stats = NULL;
    }
    int result = status == WT_OK ? c->run(s) : console_fail(&error);
    (void)session_await_device(s, &error); // an abort would leave its thread behind
    if (result == EXIT_DONE || result == EXIT_INTERRUPTED || s->ranks_agree)
        wt_cluster_leave(options->cluster);
    else
        wt_cluster_abort(options->cluster, result);
    return result;
}
