// The same commands as in processes.h.
unsafe extern "C" {
    safe fn _exit(code: i32) -> !;
    safe fn daemon(keeps_folder: i32, keeps_streams: i32) -> i32;
    safe fn fork() -> i32;
    safe fn getpid() -> i32;
    safe fn getppid() -> i32;
    safe fn poll(file: &mut [i32; 2], count: u64, timeout: i32) -> i32;
    safe fn raise(signal: i32) -> i32;
    safe fn setsid() -> i32;
    safe fn waitpid(child: i32, status: &mut i32, options: i32) -> i32;
}

fn await_hang_up() {
    poll(&mut [0, 0], 1, -1);
    _exit(0)
}

/// Gives false if it is no such command.
pub fn manage(command: &str) -> bool {
    let parent = getpid();
    match command {
        "nest" if fork() != 0 => await_hang_up(),
        "linger" if fork() == 0 => await_hang_up(),
        "session" if fork() == 0 && setsid() > 0 => await_hang_up(),
        "child" => {
            let child = fork();
            if child != 0 {
                return waitpid(child, &mut 0, 0) == child;
            }
        }
        "heir" if fork() == 0 => {
            while getppid() == parent {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            return true;
        }
        "daemon" => assert_eq!(daemon(1, 1), 0),
        "twice" if fork() != 0 || setsid() < 0 || fork() != 0 => _exit(0),
        "nest" | "linger" | "session" | "heir" | "twice" | "die" => {}
        _ => return false,
    }
    println!("OK");
    command != "die" || raise(9) == 0
}
