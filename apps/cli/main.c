// The program's entry: picks the command and ends the process.
#include "cli.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const command commands[] = {
    {"render", WT_COMMAND_RENDER, 1, 1, "SCENE -o OUT.{png,jpg,exr,pfm} [OPTION...]",
     "Render a scene file to a picture",
     "  wavetrace render room.glb -o room.png\n"
     "  wavetrace render chair.obj -o chair.exr --env sky.hdr --size 1024x1024 --aov depth,normal\n"
     "  wavetrace render walk.glb -o frame_####.png --frames 0:47 --fps 24 --spp 64\n",
     run_render},
    {"view", WT_COMMAND_VIEW, 0, 1, "[SCENE] [OPTION...]", "Explore and edit a scene in a window",
     "  wavetrace view room.glb --target-fps 30\n"
     "  wavetrace view room.glb --size 640x360 --quit-after 64 --screenshot room.png\n",
     run_view},
    {"info", WT_COMMAND_INFO, 1, 1, "SCENE [OPTION...]", "Describe what a scene file holds",
     "  wavetrace info room.glb --json\n", run_info},
    {"devices", WT_COMMAND_DEVICES, 0, 0, "[OPTION...]", "List the Vulkan devices, best first",
     "  wavetrace devices\n", run_devices},
    {"bench", WT_COMMAND_BENCH, 1, SIZE_MAX, "SCENE... [OPTION...]",
     "Time each traversal and schedule on the standard frame",
     "  wavetrace bench room.glb stairs.glb --json times.json\n"
     "  wavetrace bench room.glb --traversal compute --sweep 'sort=none;sort=morton,bounces=8'\n",
     run_bench},
    {"batch", WT_COMMAND_BATCH, 1, 1, "JOBS.jsonl [OPTION...]",
     "Render many jobs, one JSON object a line, whose keys are render's options",
     "  echo '{\"scene\": \"a.glb\", \"output\": \"a.png\", \"seed\": 7}' > jobs.jsonl\n"
     "  wavetrace batch jobs.jsonl --size 512x512 --spp 64\n",
     run_batch},
    {"merge", WT_COMMAND_MERGE, 1, SIZE_MAX, "A.exr B.exr... -o OUT.{png,jpg,exr,pfm} [OPTION...]",
     "Join renders of different --sample-offset ranges",
     "  wavetrace render room.glb -o a.exr --spp 512\n"
     "  wavetrace render room.glb -o b.exr --spp 512 --sample-offset 512\n"
     "  wavetrace merge a.exr b.exr -o room.png\n",
     run_merge},
    {"fit", WT_COMMAND_FIT, 1, 1,
     "SCENE --view CAMERA=IMAGE... --material NAME... -o FIT.json [OPTION...]",
     "Recover materials and lights from pictures",
     "  wavetrace fit room.glb --view front=a.exr --view side=b.png --material Wall -o fit.json\n"
     "  wavetrace render room.glb --overrides fit.json -o room.png\n",
     run_fit},
};

static const command_table table = {commands, commands + COUNT(commands)};

static const command *find_command(const char *name) {
    for (size_t i = 0; i < COUNT(commands); i++)
        if (strcmp(commands[i].name, name) == 0) return &commands[i];
    return NULL;
}

static int run(int argc, const char **argv, session *s) {
    if (argc < 2) {
        print_commands(stderr, table);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("wavetrace %s\n", wt_version());
        return EXIT_DONE;
    }
    if (strcmp(argv[1], "--manual") == 0) {
        print_manual(table);
        return EXIT_DONE;
    }
    if (strcmp(argv[1], "--completion") == 0)
        return print_completion(argc == 3 ? argv[2] : "", table);
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        const command *topic = argc > 2 ? find_command(argv[2]) : NULL;
        if (topic)
            print_help(topic);
        else
            print_commands(stdout, table);
        return EXIT_DONE;
    }
    const command *c = find_command(argv[1]);
    if (!c) return console_usage(NULL, "unknown command \"%s\"", argv[1]);
    int status;
    return parse_arguments(c, argc - 1, argv + 1, s, &status) ? run_on_ranks(c, s) : status;
}

int main(int argc, const char **argv) {
    static session s;
    console_start();
    int status = run(argc, argv, &s);
    // The validation layer checks the teardown too. Otherwise the system frees everything sooner
    // than the driver and the libraries' exit handlers would.
    if (s.options.validation) session_close(&s);
    if (fflush(stdout) != 0 || ferror(stdout))
        console_say(WT_LOG_ERROR, "cannot write to the standard output");
    if (status == EXIT_DONE && console_saw_error()) status = EXIT_FAILED;
    if (s.opening) pthread_detach(s.opener); // a scene that is refused does not wait for the device
    if (!s.options.validation) _exit(status);
    return status;
}
