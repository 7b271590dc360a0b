commit: staged
