"""`python -m seagent.run_evaluation`: the classic harness's command line."""

from seagent.compat.harness import main

if __name__ == "__main__":
    main()
