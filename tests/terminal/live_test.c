/* Figures on a real terminal. */
#include "support.h"
#include "terminal.h"

#include <stdlib.h>
#include <unistd.h>

TEST(a_live_figure_is_redrawn_in_any_window_until_ctrl_c) {
    static const char SCRIPT[] = "mlp.net{2, 8, 1}:train(mlp.dataset 'moons', "
                                 "{epochs = 1e9, live = true})";
    terminal *t = terminal_start((const char *[]){"-e", SCRIPT, NULL});
    for (int frame = 0; frame < 3; frame++) {
        terminal_expect(t, "┤");
        terminal_expect(t, "y = 1");
        terminal_expect(t, "/1000000000");
    }
    assert_true(t->colours > 0);
    terminal_resize(t, 3, 2);
    usleep(300000); /* long enough for some frames */
    terminal_resize(t, 120, 40);
    terminal_expect(t, "y = 1");
    terminal_expect(t, "/1000000000");
    terminal_type(t, "\003");
    assert_int_equal(terminal_finish(t), 130);
}

TEST(a_number_holds_a_short_training_back_to_show_it) {
    static const char SCRIPT[] =
        "mlp.net{2, 1}:train(mlp.dataset 'moons', {epochs = 500, live = 50})";
    terminal *t = terminal_start((const char *[]){"-e", SCRIPT, NULL});
    terminal_expect(t, "epoch 2/500");
    terminal_expect(t, "epoch 4/500");
    terminal_type(t, "\003");
    assert_int_equal(terminal_finish(t), 130);
}

int main(void) {
    setenv("TERM", "xterm", 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    unsetenv("NO_COLOR");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_live_figure_is_redrawn_in_any_window_until_ctrl_c),
        cmocka_unit_test(a_number_holds_a_short_training_back_to_show_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
